// Package config reads the mailer's settings from the environment.
package config

import (
	"errors"
	"strconv"
)

// Settings say how to reach the SMTP server.
type Settings struct {
	Host     string
	Port     int
	Password string
}

// Load reads each variable through getenv.
func Load(getenv func(string) string) (Settings, error) {
	settings := Settings{Host: getenv("SMTP_HOST"), Port: 587}
	if settings.Host == "" {
		return Settings{}, errors.New("SMTP_HOST is required")
	}
	var err error
	if port := getenv("SMTP_PORT"); port != "" {
		if settings.Port, err = strconv.Atoi(port); err != nil {
			return Settings{}, errors.New("SMTP_PORT must be a number")
		}
	}
	settings.Password = getenv("SMTP_PASSWORD")
	if settings.Password == "" {
		return Settings{}, errors.New("SMTP_PASSWORD is required")
	}
	return settings, nil
}
