# shellcheck shell=bash
# Bash completion for linkrec and linkrecd. It reads their --help, so it cannot go out of date.

_linkrec_commands() { sed -n '/^Subcommands:/,/^$/s/^  \([a-z-]\+\).*/\1/p' <<<"$1"; }

_linkrec() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("${COMP_WORDS[0]}") word help all_help words i
  help=$("${command[@]}" --help 2>/dev/null)
  all_help=$help
  takes_value() { [[ $1 == -* ]] && grep -qE -- "^  (\S+,)?$1 [^ ]" <<<"$all_help"; }
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if ! takes_value "${COMP_WORDS[i - 1]}" && _linkrec_commands "$help" | grep -qxF -- "$word"; then
      command+=("$word")
      help=$("${command[@]}" --help 2>/dev/null)
      all_help+=$'\n'$help
    fi
  done

  if takes_value "$previous"; then
    words=$(grep -E -- "^  $previous " <<<"$all_help" | sed -n 's/.*: \([a-z-]\+, .*\)/\1/p' | tr -d ,)
  elif [[ $current == -* ]]; then
    words=$(grep -E '^  -' <<<"$all_help" | cut -d ' ' -f 3 | grep -oE -- '--[a-z-]+' | sort -u)
  else
    words=$(_linkrec_commands "$help")
  fi
  unset -f takes_value
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _linkrec linkrec linkrecd
