package queueclient

import "testing"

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
