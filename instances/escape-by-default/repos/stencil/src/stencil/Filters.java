package stencil;

import java.util.Locale;

final class Filters {
    private Filters() {}

    static String apply(String filter, String value) {
        return switch (filter) {
            case "trim" -> value.strip();
            case "upper" -> value.toUpperCase(Locale.ROOT);
            default -> throw new IllegalArgumentException("unknown filter " + filter);
        };
    }
}
