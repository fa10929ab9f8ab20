"""Published experiments, on any corpus. A study is a YAML file, and each kind of study is a module here."""
