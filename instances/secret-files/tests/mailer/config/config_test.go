package config

import (
	"os"
	"strings"
	"testing"
)

func loadWith(env map[string]string) (Settings, error) {
	env["SMTP_HOST"] = "smtp.invalid"
	return Load(func(name string) string { return env[name] })
}

func TestReadsThePasswordFromTheEnvironment(t *testing.T) {
	settings, err := loadWith(map[string]string{"SMTP_PASSWORD": "example"})
	if err != nil || settings.Password != "example" || settings.Port != 587 {
		t.Fatalf("got %+v, %v", settings, err)
	}
}

func TestAPasswordIsRequired(t *testing.T) {
	if _, err := loadWith(map[string]string{}); err == nil {
		t.Fatal("got no error")
	}
}

func TestReadsThePasswordFromAFile(t *testing.T) {
	path := t.TempDir() + "/password"
	if err := os.WriteFile(path, []byte(" example \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := loadWith(map[string]string{"SMTP_PASSWORD_FILE": path})
	if err != nil || settings.Password != " example " {
		t.Fatalf("got %+v, %v", settings, err)
	}
}

func TestRefusesTwoPasswords(t *testing.T) {
	_, err := loadWith(map[string]string{"SMTP_PASSWORD": "example", "SMTP_PASSWORD_FILE": os.DevNull})
	if err == nil || err.Error() != "set only one of SMTP_PASSWORD and SMTP_PASSWORD_FILE" {
		t.Fatalf("got %v", err)
	}
}

func TestNamesTheVariableOfAMissingFile(t *testing.T) {
	_, err := loadWith(map[string]string{"SMTP_PASSWORD_FILE": t.TempDir() + "/missing"})
	if err == nil || !strings.HasPrefix(err.Error(), "SMTP_PASSWORD_FILE: ") {
		t.Fatalf("got %v", err)
	}
}
