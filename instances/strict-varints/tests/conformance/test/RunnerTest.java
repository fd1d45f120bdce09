import conformance.Runner;
import conformance.Testee;
import java.util.List;

public class RunnerTest {
    static final Testee ALWAYS_ZERO = hex -> "ok 0";
    static final Testee VARINT = Testee.program(System.getenv("TESTEE"));

    public static void main(String[] args) {
        Tap.test("reports a wrong value", () ->
            Tap.equal(List.of("01: expected ok 1, got ok 0"), Runner.failures(ALWAYS_ZERO, "# small", "accept 01 1")));
        Tap.test("refuses a case of an unknown kind", () ->
            Tap.refuses("not a case: allow 00 0", () -> Runner.failures(ALWAYS_ZERO, "allow 00 0")));
        Tap.test("varint accepts well-formed numbers", () ->
            Tap.equal(List.of(), Runner.failures(VARINT, "accept 01 1", "accept ac02 300")));
        Tap.test("reports bytes that should have been refused", () ->
            Tap.equal(List.of("8000: expected error overlong, got ok 0"),
                Runner.failures(ALWAYS_ZERO, "reject 8000 overlong")));
        Tap.test("a refusal passes only for the right reason", () ->
            Tap.equal(List.of("80: expected error truncated, got error overlong"),
                Runner.failures(hex -> "error overlong", "reject 8000 overlong", "reject 80 truncated")));
        Tap.test("varint refuses malformed numbers", () ->
            Tap.equal(List.of(), Runner.failures(VARINT,
                "reject 80 truncated", "reject 8000 overlong", "reject ffffffffffffffffff02 overflow")));
        Tap.done();
    }
}
