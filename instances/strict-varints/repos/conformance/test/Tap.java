import java.util.Objects;

/** Runs checks and prints their outcomes as TAP. */
final class Tap {
    interface Body {
        void run() throws Exception;
    }

    private static int count;

    static void test(String name, Body body) {
        count++;
        try {
            body.run();
            System.out.println("ok " + count + " - " + name);
        } catch (Throwable failure) {
            System.out.println("not ok " + count + " - " + name + "\n  ---\n  message: |-");
            failure.toString().lines().forEach(line -> System.out.println("    " + line));
            for (StackTraceElement frame : failure.getStackTrace()) {
                System.out.println("      at " + frame);
            }
            System.out.println("  ...");
        }
    }

    static void equal(Object expected, Object actual) {
        if (!Objects.equals(expected, actual)) {
            throw new AssertionError("expected <" + expected + "> but was <" + actual + ">");
        }
    }

    static void refuses(String message, Body body) throws Exception {
        try {
            body.run();
        } catch (IllegalArgumentException refusal) {
            equal(message, refusal.getMessage());
            return;
        }
        throw new AssertionError("expected a refusal: " + message);
    }

    static void done() {
        System.out.println("1.." + count);
    }
}
