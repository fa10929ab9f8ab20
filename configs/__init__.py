"""Named settings and studies, as YAML."""
