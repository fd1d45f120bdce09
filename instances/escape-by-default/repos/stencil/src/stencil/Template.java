package stencil;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public final class Template {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{([\\w|]+)}}");

    private final String source;

    public Template(String source) {
        this.source = source;
    }

    public String render(Map<String, String> values) {
        return PLACEHOLDER.matcher(source).replaceAll(match -> Matcher.quoteReplacement(fill(match.group(1), values)));
    }

    private static String fill(String placeholder, Map<String, String> values) {
        List<String> words = List.of(placeholder.split("\\|"));
        String value = values.get(words.get(0));
        if (value == null) {
            throw new IllegalArgumentException("no value for " + words.get(0));
        }
        List<String> filters = words.subList(1, words.size());
        for (String filter : filters) {
            value = Filters.apply(filter, value);
        }
        return value;
    }
}
