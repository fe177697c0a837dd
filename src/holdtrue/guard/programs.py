"""What well-known programs make of their arguments. Keys are a program, or a program and its subcommand."""


def listed(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Programs whose first operand says what they do: `git log push` is no push.
WITH_SUBCOMMANDS = listed(
    """git gh npm pnpm yarn bun pip uv poetry pipx cargo go docker podman docker-compose kubectl helm terraform tofu
    pulumi aws gcloud az brew apt apt-get systemctl holdtrue"""
)

# Programs whose long options have one dash, so that `-delete` is not six flags.
ONE_DASH = listed("find terraform tofu go java openssl ffmpeg xcodebuild sqlite3")

# Options that take a value, which is then neither an operand nor a flag, whatever it looks like.
VALUED = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "git commit": "-m -F -C -c --message --file --author --date",
    "git tag": "-m -F --message",
    "git merge": "-m -s -X",
    "git stash": "-m --message",
    "git push": "-o --push-option --repo",
    "git log": "-S -G -n --grep --author",
    "git grep": "-e -f -A -B -C",
    "git checkout": "-b -B",
    "git restore": "-s --source",
    "git clean": "-e --exclude",
    "grep": "-e -f -m -A -B -C --regexp --file --include --exclude --exclude-dir",
    "rg": "-e -f -m -A -B -C -g -t -T -r --regexp --file --glob --iglob --type --replace",
    "sed": "-e -f --expression --file",
    "awk": "-F -v -f -i",
    "perl": "-e -E -I -M",
    "ruby": "-e -I -r",
    "python": "-c -m -W -X",
    "node": "-e -p -r --eval --print",
    "head": "-n -c",
    "tail": "-n -c",
    "cut": "-d -f -c -b",
    "sort": "-o -k -t --output",
    **dict.fromkeys(["cp", "mv", "ln"], "-t -S --target-directory"),
    "install": "-t -m -o -g --target-directory",
    "rsync": "-e -f --exclude --include --filter --exclude-from",
    "touch": "-d -r -t",
    "truncate": "-s -r --size",
    "mkdir": "-m",
    "tar": "-f -C --file --directory --exclude --exclude-from",
    "unzip": "-d",
    "curl": "-o -X -H -d -F -T -u --output --request --header --data",
    "wget": "-O -P --output-document",
    "patch": "-p -i -d -o --input --directory",
    "kubectl": "-n --namespace --context --kubeconfig",
    "make": "-C -f",
    "uv": "--directory --project --cache-dir --config-file",
    "holdtrue": "--project --id --title --type --scope --visibility --tags --aliases --links --supersedes --enforce",
}

# Short flags and other spellings, with the long flags that they stand for.
_FORCE = "-f=--force"
_RECURSIVE = "-r=--recursive -R=--recursive"
_TARGET = "-t=--target-directory"
SYNONYMS = {
    "git push": f"{_FORCE} -d=--delete -u=--set-upstream -n=--dry-run",
    "git commit": "-n=--no-verify -a=--all -m=--message -s=--signoff -F=--file",
    "git branch": f"{_FORCE} -d=--delete -D=--delete,--force -m=--move -M=--move,--force",
    "git tag": f"{_FORCE} -d=--delete",
    "git clean": f"{_FORCE} -n=--dry-run",
    "git checkout": _FORCE,
    "git switch": f"{_FORCE} --discard-changes=--force",
    "git restore": "-S=--staged -W=--worktree",
    "git add": f"{_FORCE} -A=--all -u=--update -p=--patch",
    "git rm": f"{_FORCE} -n=--dry-run",
    "git rebase": "-i=--interactive",
    "git worktree": _FORCE,
    "rm": f"{_FORCE} {_RECURSIVE}",
    "cp": f"{_FORCE} {_RECURSIVE} {_TARGET} -a=--archive,--recursive",
    "mv": f"{_FORCE} {_TARGET}",
    "ln": f"{_FORCE} {_TARGET} -s=--symbolic",
    "install": _TARGET,
    **dict.fromkeys(["chmod", "chown", "chgrp"], "-R=--recursive"),
    "grep": f"{_RECURSIVE} -e=--regexp -f=--file",
    "rg": "-e=--regexp -f=--file -g=--glob --iglob=--glob -t=--type -.=--hidden",
    "sed": "-i=--in-place -e=--expression -f=--file",
    "sort": "-o=--output",
    "tar": "-f=--file -C=--directory -x=--extract -c=--create",
    "patch": "-i=--input -d=--directory -o=--output",
    "curl": "-o=--output -X=--request -k=--insecure -d=--data",
    "wget": "-O=--output-document",
    "yq": "-i=--in-place",
    "prettier": "-w=--write",
    "gofmt": "-w=--write",
    "kill": "-KILL=-9 -SIGKILL=-9",
    "npm": f"{_FORCE} -g=--global -D=--save-dev",
    "pnpm": "-g=--global -D=--save-dev",
    "pip": "-U=--upgrade -e=--editable -r=--requirement",
    "docker": f"{_FORCE} -a=--all -v=--volumes",
    "docker-compose": "-v=--volumes",
    "kubectl": "-n=--namespace -A=--all-namespaces -f=--filename",
    "helm": "-n=--namespace -i=--install",
    "apt": "-y=--yes",
    "apt-get": "-y=--yes",
}

# Other names of one program or subcommand.
ALIASES = {
    "egrep": "grep",
    "fgrep": "grep",
    "gsed": "sed",
    "gawk": "awk",
    "nodejs": "node",
    "py": "python",
    "gmake": "make",
    "gtar": "tar",
    "yarnpkg": "yarn",
    "npm i": "install",
    "npm add": "install",
    "npm rm": "uninstall",
    "npm remove": "uninstall",
    "npm run-script": "run",
    "pnpm i": "install",
    "bun i": "install",
    "npm un": "uninstall",
    "pnpm rm": "remove",
    "pnpm uninstall": "remove",
    "helm delete": "uninstall",
    "helm del": "uninstall",
    "helm un": "uninstall",
    "pulumi down": "destroy",
    "pulumi update": "up",
}

# Commands that are another under a different name. A rule on either one's subcommands holds for both.
SAME_COMMANDS = {
    "docker-compose": "docker compose",
    **{f"docker container {verb}": f"docker {verb}" for verb in ("rm", "run", "exec", "kill", "stop")},
    **{f"docker image {verb}": f"docker {verb}" for verb in ("push", "pull", "build")},
    "docker image rm": "docker rmi",
    "docker buildx build": "docker build",
    "apt-get": "apt",
    "terraform apply -destroy": "terraform destroy",
    "tofu apply -destroy": "tofu destroy",
}

# Commands that do another's work. A rule on the other holds for them, but not the other way round.
STAND_INS = {
    "uv pip": "pip",
    "helm upgrade --install": "helm install",
    "podman-compose": "docker compose",
    "podman compose": "docker compose",
    "k3s kubectl": "kubectl",
    "microk8s kubectl": "kubectl",
    "minikube kubectl": "kubectl",
}

# Options whose value names files that are left alone.
EXCLUDING = listed("--exclude --exclude-dir --extend-exclude --ignore --ignore-pattern --skip")

# `-h` asks these for help. To others it may be a host, or a size for humans.
SHORT_HELP = listed("git gh pip uv poetry npm pnpm yarn cargo kubectl helm")
# After an operand, `--help` doesn't stop these: it is passed on, or on macOS taken for a file.
HELP_ONLY_ALONE = frozenset(
    ["rm", "rmdir", "mv", "cp", "ln", "chmod", "chown", "dd", "kill", "docker run", "yarn run", "pnpm run", "bun run"]
)

# Programs that run the rest of their arguments, each with its options that take a value.
WRAPPERS = {
    **dict.fromkeys(["command", "builtin", "coproc", "nohup", "setsid", "busybox", "bunx", "corepack"], ""),
    **dict.fromkeys(["poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "direnv exec"], ""),
    **dict.fromkeys(["pnpm exec", "pnpm dlx", "yarn dlx"], ""),
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "time": "-f -o",
    "parallel": "-j",
    "caffeinate": "-t -w",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "strace": "-e -o -p -s",
    "timeout": "-s -k --signal --kill-after",
    "flock": "-w -E",
    "xargs": "-I -L -n -P -d -a -E -s",
    "npx": "-p --package",
    "uvx": "--from --with -p --python",
    "uv run": "--with --project --directory --package --group --extra --env-file -p --python",
    "uv tool": "--from --with -p --python",
    "pipx run": "--spec",
    "pixi run": "-e --environment",
    "conda run": "-n -p --name --prefix",
    "npm exec": "-w --package",
    "docker exec": "-e -u -w --env --user --workdir",
    "docker compose exec": "-e -u -w --env --user --workdir",
    "kubectl exec": "-c -n --container --namespace",
}

# Wrappers that join the rest of their arguments, and hand them to a shell.
SCRIPT_WRAPPERS = {"eval": "", "watch": "-n --interval", "ssh": "-i -p -l -o -F -J -L -R"}
# Wrappers of either sort whose first operand is their own, such as a time limit, a container or a host.
WITH_AN_OPERAND = frozenset(
    ["timeout", "flock", "uv tool", "direnv exec", "docker exec", "docker compose exec", "kubectl exec", "ssh"]
)
SHELLS = listed("sh bash zsh dash ksh fish")
TAKE_A_SCRIPT = SHELLS | {"su", "flock", "script"}  # after -c
INTERPRETERS = ("python", "node", "perl", "ruby")
