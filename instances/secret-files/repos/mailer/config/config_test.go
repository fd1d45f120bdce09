package config

import "testing"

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
