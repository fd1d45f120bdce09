# The browser in which the report is tested.
apt_install chromium
