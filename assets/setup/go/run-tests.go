// lockstep-go-test IMPORT-PATH [FLAG VALUE]... PACKAGE: `go test -json` for one package, in which a test that hangs, panics
// or exits fails, and the others still run. The VALUE `SPECS` stands for Ginkgo's report, whose specs become subtests.
package main

import (
	"bufio"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	maxRestarts = 30
	// After so many, the rest of a test's subtests are given up.
	maxRestartsOfOne = 5
	// Between two results. A test may hang while printing.
	maxOutputBytes = 4 << 20
)

type event struct {
	Action, Package string
	Test            string `json:",omitempty"`
	Output          string `json:",omitempty"`
}

// What one `go test` showed.
type outcome struct {
	// By test: its last action that was not output.
	states map[string]string
	// The test whose failure came last before a panic.
	panicked                   string
	reported, finished, killed bool
}

var importPath = os.Args[1]

func seconds(variable string, otherwise time.Duration) time.Duration {
	if value, err := strconv.ParseFloat(os.Getenv(variable), 64); err == nil && value > 0 {
		return time.Duration(value * float64(time.Second))
	}
	return otherwise
}

var testLimit = seconds("LOCKSTEP_TEST_SECONDS", 90*time.Second)
var loadLimit = seconds("LOCKSTEP_LOAD_SECONDS", 2*testLimit)

func goTest(flags ...string) *exec.Cmd {
	last := len(os.Args) - 1
	// A flag that `go test` does not know must come after the package.
	arguments := []string{"test", "-count=1", "-vet=off", "-timeout=0", os.Args[last]}
	for _, word := range os.Args[2:last] {
		if word == "SPECS" {
			word = specsReport
		}
		arguments = append(arguments, word)
	}
	return exec.Command("go", append(arguments, flags...)...)
}

var specsReport = fmt.Sprintf("%s/specs-%d.xml", os.TempDir(), os.Getpid())

type spec struct {
	Name    string    `xml:"name,attr"`
	Skipped *struct{} `xml:"skipped"`
	Failure *string   `xml:"failure"`
	Error   *string   `xml:"error"`
}

// Tells of the specs that have run, as subtests of the test that has just ended.
func tellOfSpecs(parent string) {
	content, err := os.ReadFile(specsReport)
	if err != nil {
		return
	}
	os.Remove(specsReport)
	var report struct {
		Specs []spec `xml:"testcase"`
		// From Ginkgo 2.
		Nested []spec `xml:"testsuite>testcase"`
	}
	xml.Unmarshal(content, &report)
	for _, each := range append(report.Specs, report.Nested...) {
		test := parent + "/" + strings.TrimPrefix(each.Name, "[It] ")
		if each.Failure != nil {
			fail(test, *each.Failure)
		} else if each.Error != nil {
			fail(test, *each.Error)
		} else if each.Skipped == nil {
			line, _ := json.Marshal(event{"pass", importPath, test, ""})
			fmt.Printf("%s\n", line)
		}
	}
}

func isOpen(state string) bool { return state == "run" || state == "cont" || state == "pause" }

func topOf(test string) string { return strings.SplitN(test, "/", 2)[0] }

// The tests that are running, and are not waiting for a subtest.
func (o *outcome) running() (tests []string) {
	for test, state := range o.states {
		waits := state != "run" && state != "cont"
		for other, state := range o.states {
			if waits {
				break
			}
			waits = isOpen(state) && strings.HasPrefix(other, test+"/")
		}
		if !waits {
			tests = append(tests, test)
		}
	}
	return tests
}

func runOnce(flags []string) *outcome {
	o := &outcome{states: map[string]string{}}
	command := goTest(append(flags, "-json")...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, _ := command.StdoutPipe()
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		fmt.Println(err)
		return o
	}
	kill := func() { syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	lines := make(chan string)
	go func() {
		defer close(lines)
		for reader := bufio.NewReader(pipe); ; {
			line, err := reader.ReadString('\n')
			if err != nil {
				return
			}
			lines <- line
		}
	}()
	// Compiling takes as long as it takes.
	var deadline <-chan time.Time
	open, printed, lastFailed := 0, 0, ""
	for {
		select {
		case <-deadline:
			o.killed = true
			kill()
		case line, more := <-lines:
			if !more {
				kill()
				command.Wait()
				return o
			}
			var e event
			if json.Unmarshal([]byte(line), &e) != nil || e.Package == "" {
				o.reported = o.reported || strings.HasSuffix(line, " failed]\n")
			} else if o.reported = true; e.Action == "output" {
				o.finished = o.finished || e.Test == "" && (e.Output == "PASS\n" || e.Output == "FAIL\n")
				if strings.HasPrefix(e.Output, "panic: ") && o.panicked == "" {
					o.panicked = lastFailed
				}
				if strings.HasPrefix(strings.TrimSpace(e.Output), "--- FAIL: ") {
					if !strings.HasPrefix(lastFailed, e.Test+"/") {
						lastFailed = e.Test
					}
				}
				if printed += len(line); printed > maxOutputBytes {
					continue
				}
			} else {
				if e.Action != "fail" {
					lastFailed = ""
				}
				if e.Test != "" {
					if isOpen(o.states[e.Test]) {
						open--
					}
					if o.states[e.Test] = e.Action; isOpen(e.Action) {
						open++
					} else if topOf(e.Test) == e.Test {
						tellOfSpecs(e.Test)
					}
				}
				if printed, deadline = 0, time.After(testLimit); open == 0 {
					deadline = time.After(loadLimit)
				}
			}
			fmt.Print(line)
		}
	}
}

func fail(test, message string) {
	for _, e := range []event{{"output", importPath, test, message}, {"fail", importPath, test, ""}} {
		line, _ := json.Marshal(e)
		fmt.Printf("%s\n", line)
	}
}

// For -run and -skip, which match each level of a name by itself.
func pattern(tests []string) string {
	var each []string
	for _, test := range tests {
		each = append(each, "^"+strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^")+"$")
	}
	return strings.Join(each, "|")
}

func chosenTests() (tests []string) {
	chosen := "."
	for index, flag := range os.Args {
		if flag == "-run" {
			chosen = os.Args[index+1]
		}
	}
	listed, _ := goTest("-list", chosen).Output()
	return regexp.MustCompile(`(?m)^(Test|Example|Fuzz)\S*$`).FindAllString(string(listed), -1)
}

func main() {
	var flags, all, skipped []string
	done, restarts := map[string]bool{}, map[string]int{}
	canSkip := false
	for round := 0; ; round++ {
		o := runOnce(flags)
		if !o.reported {
			// Before Go 1.24, an import that is missing is told in plain words alone.
			fmt.Printf("FAIL\t%s [setup failed]\n", importPath)
		}
		if o.killed && (len(o.states) == 0 || o.finished) {
			fail("", fmt.Sprintf("panic: this package timed out: no test ran for %v\n", loadLimit))
		}
		if o.finished || len(o.states) == 0 || round == maxRestarts {
			return
		}
		if round == 0 {
			help, _ := exec.Command("go", "help", "testflag").Output()
			all, canSkip = chosenTests(), strings.Contains(string(help), "-skip regexp")
		}
		culprits, message := o.running(), "The process ended before this test did.\n"
		if o.killed {
			message = fmt.Sprintf("This test timed out: it ran for more than %v seconds.\n", testLimit.Seconds())
		} else if o.panicked != "" {
			culprits, message = []string{o.panicked}, ""
		}
		for test, state := range o.states {
			done[test] = !isOpen(state)
		}
		for _, test := range culprits {
			fail(test, message)
			top := topOf(test)
			restarts[top]++
			if done[top] = top == test || !canSkip || restarts[top] > maxRestartsOfOne; !done[top] {
				skipped = append(skipped, test)
				continue
			}
			for other, state := range o.states {
				if isOpen(state) && other != test && topOf(other) == top {
					fail(other, message)
				}
			}
		}
		var left []string
		for _, test := range all {
			if !done[test] {
				left = append(left, test)
			}
		}
		if len(left) == 0 {
			fail("", "")
			return
		}
		if flags = []string{"-run", pattern(left)}; len(skipped) > 0 {
			flags = append(flags, "-skip", pattern(skipped))
		}
	}
}
