package shipper

import (
	"fmt"
	"testing"
	"time"

	"example.com/queueclient"
)

// wantSleeps ships one line to a broker that always gives the same reply.
func wantSleeps(t *testing.T, reply string, attempts int, want string) {
	t.Helper()
	var sleeps []time.Duration
	client := queueclient.Client{Exchange: func(string) (string, error) { return reply, nil }}
	Shipper{Client: client, Attempts: attempts, Sleep: func(d time.Duration) { sleeps = append(sleeps, d) }}.Ship("hello")
	if got := fmt.Sprint(sleeps); got != want {
		t.Fatalf("slept %s, want %s", got, want)
	}
}

func TestDoesNotSleepAfterASuccess(t *testing.T) {
	wantSleeps(t, "OK 201 stored; id=7", 3, "[]")
}

func TestBackoffDoubles(t *testing.T) {
	wantSleeps(t, "ERR 503 busy", 4, "[100ms 200ms 400ms]")
}

func TestBackoffStopsGrowing(t *testing.T) {
	wantSleeps(t, "ERR 503 busy", 12, "[100ms 200ms 400ms 800ms 1.6s 3.2s 6.4s 12.8s 25.6s 30s 30s]")
}

func TestSleepsAsLongAsTheBrokerAsks(t *testing.T) {
	wantSleeps(t, "ERR 429 slow down; retry-after=3", 3, "[3s 3s]")
}

func TestALongHintIsCutShort(t *testing.T) {
	wantSleeps(t, "ERR 429 slow down; retry-after=600", 2, "[30s]")
}
