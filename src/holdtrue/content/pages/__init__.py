"""HTML that the viewer and `snapshot` share: templates, styles, Markdown and diffs."""
