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
        Tap.done();
    }
}
