- id: holdtrue-stale
  name: holdtrue stale
  description: Fail when an instruction file names code that the repository no longer has.
  language: python
  entry: holdtrue stale
  args: [AGENTS.md]
  # It is a change to the code that makes the file stale, so the hook runs whichever files are staged.
  always_run: true
  pass_filenames: false
