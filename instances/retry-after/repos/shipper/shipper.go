// Package shipper sends log lines to the broker, and tries again when that fails.
package shipper

import (
	"time"

	"example.com/queueclient"
)

const firstDelay = 100 * time.Millisecond

// Shipper tries each line up to Attempts times, and waits with Sleep.
type Shipper struct {
	Client   queueclient.Client
	Attempts int
	Sleep    func(time.Duration)
}

// Ship returns the last error when every attempt has failed.
func (s Shipper) Ship(line string) error {
	backoff := firstDelay
	for attempt := 1; ; attempt++ {
		_, err := s.Client.Publish("logs", line)
		if err == nil || attempt >= s.Attempts {
			return err
		}
		s.Sleep(backoff)
		backoff *= 2
	}
}
