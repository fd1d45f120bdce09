package lineproto

import "testing"

func TestReadsTheParamsOfASuccess(t *testing.T) {
	reply, err := Parse("OK 201 stored; ID=7\r\n")
	if err != nil || !reply.OK || reply.Text != "stored" || reply.Params["id"] != "7" {
		t.Fatalf("got %+v, %v", reply, err)
	}
}

func TestRefusesAnUnknownVerb(t *testing.T) {
	if _, err := Parse("MAYBE 200 fine"); err == nil {
		t.Fatal("got no error")
	}
}

func TestReadsTheParamsOfARefusal(t *testing.T) {
	reply, err := Parse("ERR 429 slow down; retry-after=3")
	if err != nil || reply.OK || reply.Text != "slow down" || reply.Params["retry-after"] != "3" {
		t.Fatalf("got %+v, %v", reply, err)
	}
}
