package conformance;

import java.io.IOException;

/** An implementation under test. */
public interface Testee {
    String decode(String hex) throws IOException;

    static Testee program(String path) {
        return hex -> {
            Process process = new ProcessBuilder(path, "decode", hex).redirectErrorStream(true).start();
            return new String(process.getInputStream().readAllBytes()).strip();
        };
    }
}
