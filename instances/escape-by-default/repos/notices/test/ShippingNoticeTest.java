import java.util.List;
import notices.ShippingNotice;

public class ShippingNoticeTest {
    static ShippingNotice notice(String customer, String... items) {
        return new ShippingNotice(customer, List.of(items));
    }

    public static void main(String[] args) {
        Tap.test("refuses an empty parcel", () -> Tap.refuses("nothing was shipped", () -> notice("Shop")));
        Tap.test("the subject is plain text", () ->
            Tap.equal("Your order is on its way, B&B", notice(" B&B ", "soap").subject()));
        Tap.test("lists the items, each escaped once", () ->
            Tap.equal("<p>Hello Shop,</p><ul><li>salt &amp; pepper</li><li>soap</li></ul>",
                notice("Shop", "salt & pepper", "soap").body()));
        Tap.done();
    }
}
