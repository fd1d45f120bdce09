package conformance;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

public final class Runner {
    private Runner() {}

    /** One line for each case that fails. Blank lines and comments are skipped. */
    public static List<String> failures(Testee testee, String... lines) throws IOException {
        List<String> failures = new ArrayList<>();
        for (String line : lines) {
            if (line.isBlank() || line.startsWith("#")) {
                continue;
            }
            Case expected = Case.parse(line);
            String reply = testee.decode(expected.hex());
            if (!reply.equals(expected.reply())) {
                failures.add(expected.hex() + ": expected " + expected.reply() + ", got " + reply);
            }
        }
        return failures;
    }
}
