// Package lineproto reads the broker's one-line replies.
package lineproto

import (
	"fmt"
	"strconv"
	"strings"
)

// Reply is a line such as "OK 201 stored; id=7" or "ERR 404 no such topic".
type Reply struct {
	OK     bool
	Code   int
	Text   string
	Params map[string]string
}

// Parse reads one line, with or without its line ending.
func Parse(line string) (Reply, error) {
	fields := strings.SplitN(strings.TrimRight(line, "\r\n"), " ", 3)
	if len(fields) != 3 || (fields[0] != "OK" && fields[0] != "ERR") {
		return Reply{}, fmt.Errorf("malformed reply %q", line)
	}
	code, err := strconv.Atoi(fields[1])
	if err != nil {
		return Reply{}, fmt.Errorf("malformed code in %q", line)
	}
	if fields[0] == "ERR" {
		return Reply{Code: code, Text: fields[2]}, nil
	}
	text, params := splitParams(fields[2])
	return Reply{OK: true, Code: code, Text: text, Params: params}, nil
}

func splitParams(rest string) (string, map[string]string) {
	parts := strings.Split(rest, "; ")
	params := map[string]string{}
	for _, part := range parts[1:] {
		name, value, _ := strings.Cut(part, "=")
		params[strings.ToLower(name)] = value
	}
	return parts[0], params
}
