# Bash completion for mic. Commands and options come from its help.

_mic() {
  local word=${COMP_WORDS[COMP_CWORD]} commands command="" words=""
  commands=$("$1" --help | sed -n '/^Subcommands:/,$s/^  \([a-z][a-z-]*\).*/\1/p')
  if [ "$COMP_CWORD" = 1 ]; then
    words=$commands
  else
    command=$(grep -Fx -e "${COMP_WORDS[1]}" <<< "$commands")
  fi
  if [[ $word == -* ]]; then
    words=$("$1" ${command:+"$command"} --help | grep -oE '^  (-[a-z],)?--[a-z-]+' | grep -o -e '--.*')
  fi
  # shellcheck disable=SC2207  # No command or option holds a space.
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}

# What is neither a command nor an option is a file.
complete -o default -F _mic mic
