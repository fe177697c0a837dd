"""Writing the project's shared memories into an instruction file and skills, for agents without Holdtrue."""
