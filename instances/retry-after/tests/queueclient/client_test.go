package queueclient

import (
	"errors"
	"testing"
	"time"
)

func publishWith(reply string) (string, error) {
	return Client{Exchange: func(string) (string, error) { return reply, nil }}.Publish("logs", "hello")
}

func TestReturnsTheID(t *testing.T) {
	if id, err := publishWith("OK 201 stored; id=7"); id != "7" || err != nil {
		t.Fatalf("got %q, %v", id, err)
	}
}

func TestAnErrorNamesTheTopic(t *testing.T) {
	_, err := publishWith("ERR 404 no such topic")
	if err == nil || err.Error() != "publish to logs: broker said 404 no such topic" {
		t.Fatalf("got %v", err)
	}
}

func wantHint(t *testing.T, reply string, want time.Duration) {
	t.Helper()
	_, err := publishWith(reply)
	var refusal interface{ RetryAfter() time.Duration }
	if !errors.As(err, &refusal) {
		t.Fatalf("%v carries no hint", err)
	}
	if got := refusal.RetryAfter(); got != want {
		t.Fatalf("%s: got %v, want %v", reply, got, want)
	}
}

func TestTheRefusalCanBeUnwrapped(t *testing.T) {
	_, err := publishWith("ERR 404 no such topic")
	var refusal *BrokerError
	if !errors.As(err, &refusal) || refusal.Reply.Code != 404 {
		t.Fatalf("got %#v", err)
	}
}

func TestAnUnusableHintIsZero(t *testing.T) {
	for _, params := range []string{"", "; retry-after=soon", "; retry-after=-2"} {
		wantHint(t, "ERR 429 slow down"+params, 0)
	}
}

func TestTheHintIsInSeconds(t *testing.T) {
	wantHint(t, "ERR 429 slow down; retry-after=3", 3*time.Second)
}
