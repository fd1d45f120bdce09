package queueclient

import (
	"fmt"

	"example.com/lineproto"
)

// BrokerError is a refusal by the broker.
type BrokerError struct {
	Reply lineproto.Reply
}

func (e *BrokerError) Error() string {
	return fmt.Sprintf("broker said %d %s", e.Reply.Code, e.Reply.Text)
}
