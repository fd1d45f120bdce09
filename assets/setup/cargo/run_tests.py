"""Cargo's runner for a test binary. If that hangs or crashes, each test that it did not pass is run by itself.

    run_tests.py BINARY ARGUMENT...
"""
import os
import re
import signal
import subprocess
import sys
import tempfile
import time

TEST_SECONDS = float(os.environ.get('LOCKSTEP_TEST_SECONDS') or 90)
# A test may hang while printing.
MAX_BYTES = 32 * 1024 * 1024
VERDICT = re.compile(rb'^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b', re.M)
SUMMARY = re.compile(rb'^test result: (?:ok|FAILED)\. (\d+) passed; (\d+) failed;', re.M)
# Tests that start Cargo, or their crate's program, would use this runner too.
ENV = {name: value for name, value in os.environ.items() if not re.fullmatch(r'CARGO_TARGET_\w+_RUNNER', name)}


def run(command):
    """Gives the output and the exit status, which is None if no test ended for too long."""
    with tempfile.NamedTemporaryFile() as output:
        child = subprocess.Popen(command, stdout=output, stderr=output, env=ENV, start_new_session=True)
        status, verdicts, active = None, 0, time.monotonic()
        with open(output.name, 'rb') as written:
            text = b''
            while status is None and time.monotonic() - active < TEST_SECONDS:
                try:
                    status = child.wait(0.5)
                except subprocess.TimeoutExpired:
                    pass
                text += written.read(MAX_BYTES - len(text))
                if len(VERDICT.findall(text)) > verdicts:
                    verdicts, active = len(VERDICT.findall(text)), time.monotonic()
        try:
            os.killpg(child.pid, signal.SIGKILL)
        except OSError:
            pass
        child.wait()
        return text, status


def run_alone(binary, name):
    """Gives the test's verdict, and what it printed if it failed."""
    text, status = run([binary, '--exact', name])
    summary = SUMMARY.search(text)
    if status == 0 and summary:
        return (b'ok' if summary.group(1) == b'1' else b'ignored'), b''
    said = re.search(rb' stdout ----\n(.*)\nfailures:\n', text, re.S)
    if said:
        return b'FAILED', said.group(1)
    if status is None:
        why = 'This test timed out: it ran for more than {:g} seconds.'.format(TEST_SECONDS)
    else:
        how = signal.Signals(-status).name if status < 0 else 'status {}'.format(status)
        why = 'The process ended with {} before this test did.'.format(how)
    return b'FAILED', b'\n'.join(b'  ' + line for line in [why.encode(), *text[-4000:].splitlines()])


def report(results):
    """As the test harness itself writes it."""
    failed = [(name, said) for name, verdict, said in results if verdict == b'FAILED']
    passed = sum(verdict == b'ok' for _, verdict, _ in results)
    lines = [b'', b'running %d tests' % len(results)] + [b'test %s ... %s' % result[:2] for result in results]
    if failed:
        lines += [b'', b'failures:'] + [b'---- %s stdout ----\n%s\n' % each for each in failed]
        lines += [b'failures:'] + [b'    ' + name for name, _ in failed]
    lines += [b'', b'test result: %s. %d passed; %d failed;' % (b'FAILED' if failed else b'ok', passed, len(failed)), b'']
    return b'\n'.join(lines), 101 if failed else 0


def main(binary, *arguments):
    text, status = run([binary, *arguments])
    if status not in (0, 101) or not SUMMARY.search(text):
        names = re.findall(rb'^(.+): test$', run([binary, '--list', *arguments])[0], re.M)
        passed = {name for name, verdict in VERDICT.findall(text) if verdict == b'ok'}
        if names:
            text, status = report([(name, *((b'ok', b'') if name in passed else run_alone(binary, name))) for name in names])
    sys.stdout.buffer.write(text)
    return 0 if status == 0 else 101


sys.exit(main(*sys.argv[1:]))
