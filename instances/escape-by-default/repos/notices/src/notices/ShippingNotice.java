package notices;

import java.util.List;
import java.util.Map;
import stencil.Template;

public record ShippingNotice(String customer, List<String> items) {
    private static final Template ITEM = new Template("<li>{{item}}</li>");
    private static final Template BODY = new Template("<p>Hello {{customer|trim}},</p><ul>{{list}}</ul>");

    public ShippingNotice {
        if (items.isEmpty()) {
            throw new IllegalArgumentException("nothing was shipped");
        }
    }

    public String subject() {
        return "Your order is on its way, " + customer.strip();
    }

    public String body() {
        StringBuilder list = new StringBuilder();
        for (String item : items) {
            list.append(ITEM.render(Map.of("item", escape(item))));
        }
        return BODY.render(Map.of("customer", customer, "list", list.toString()));
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
