// Command mailer relays outgoing mail. "mailer check" only tests the configuration.
package main

import (
	"fmt"
	"os"

	"example.com/mailer/config"
)

func main() {
	if len(os.Args) != 2 || os.Args[1] != "check" {
		fmt.Fprintln(os.Stderr, "usage: mailer check")
		os.Exit(2)
	}
	settings, err := config.Load(os.Getenv)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Printf("ready for %s:%d\n", settings.Host, settings.Port)
}
