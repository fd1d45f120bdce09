import java.util.Map;
import stencil.Template;

public class TemplateTest {
    static String render(String source, String value) {
        return new Template(source).render(Map.of("v", value));
    }

    public static void main(String[] args) {
        Tap.test("applies filters in order", () -> Tap.equal("<b>$1</b>", render("<b>{{v|trim|upper}}</b>", " $1 ")));
        Tap.test("names a missing value", () -> Tap.refuses("no value for w", () -> render("{{w}}", "")));
        Tap.test("names an unknown filter", () -> Tap.refuses("unknown filter shout", () -> render("{{v|shout}}", "")));
        Tap.done();
    }
}
