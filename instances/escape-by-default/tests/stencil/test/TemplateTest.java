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
        Tap.test("escapes values and not the template", () ->
            Tap.equal("<b>&lt;&amp;&quot;&gt;</b>", render("<b>{{v}}</b>", "<&\">")));
        Tap.test("escapes after the filters", () -> Tap.equal("A&amp;B", render("{{v|upper}}", "a&b")));
        Tap.test("raw holds for one placeholder, wherever it stands", () ->
            Tap.equal("<I> <I> &lt;i&gt;", render("{{v|raw|upper}} {{v|upper|raw}} {{v}}", "<i>")));
        Tap.done();
    }
}
