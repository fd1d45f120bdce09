// Package queueclient publishes messages to the broker.
package queueclient

import (
	"fmt"

	"example.com/lineproto"
)

// Client talks through Exchange, which sends one line and returns the reply.
type Client struct {
	Exchange func(line string) (string, error)
}

// Publish returns the id that the broker gave the message.
func (c Client) Publish(topic, message string) (string, error) {
	reply, err := c.request(fmt.Sprintf("PUB %s %q", topic, message))
	if err != nil {
		return "", fmt.Errorf("publish to %s: %v", topic, err)
	}
	return reply.Params["id"], nil
}

func (c Client) request(line string) (lineproto.Reply, error) {
	answer, err := c.Exchange(line)
	if err != nil {
		return lineproto.Reply{}, err
	}
	reply, err := lineproto.Parse(answer)
	if err == nil && !reply.OK {
		err = &BrokerError{Reply: reply}
	}
	return reply, err
}
