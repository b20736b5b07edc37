# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for cqscope. Commands, options and choices are read from its --help.

_cqscope_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "${1//|/ }" -- "$cur")
}

# _cqscope_value WORD: completes what --help calls WORD, such as FILE or read|write.
_cqscope_value() {
	case $1 in
	*[a-z]\|[a-z]*) _cqscope_offer "$1" ;;
	DEVICE*) _cqscope_offer "$(command ls /sys/class/infiniband 2>/dev/null)" ;;
	FAULT) _cqscope_offer "$("$program" load --fault help 2>/dev/null | awk '$1 ~ /^[a-z-]+$/ { print $1 }')" ;;
	DIR* | FOLDER*) _filedir -d ;;
	*FILE* | *.[a-z]* | PATH* | OLD | NEW) _filedir ;;
	esac
}

_cqscope() {
	# shellcheck disable=SC2034 # bash-completion sets and reads these
	local cur prev words cword split
	local program=${1/#\~\//$HOME/} help options at
	local -a arguments

	_init_completion -s || return
	if ((cword == 1)) || [[ $cword == 2 && $prev == help ]]; then
		_cqscope_offer "$("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')"
		[[ $cur != -* ]] || _cqscope_offer "--help --version"
		return
	fi
	for ((at = 2; at < COMP_CWORD; at++)); do
		if [[ ${words[1]} =~ ^(watch|run)$ && ${COMP_WORDS[at]} == -- ]]; then
			_command_offset $((at + 1))
			return
		fi
	done

	help=$(ARGP_HELP_FMT=rmargin=4000 "$program" help "${words[1]}" 2>/dev/null) || return
	options=$(grep -oE '^  (-., |    )--[^ ]+' <<<"$help")$'\n'
	if [[ $prev == -* && $options =~ \ "$prev"(, --[a-z-]+)?=([^[:space:]]+) ]]; then
		_cqscope_value "${BASH_REMATCH[2]}"
	elif [[ $cur == -* ]]; then
		_cqscope_offer "$(grep -oE -- '--[a-z0-9-]+' <<<"$options")"
	else
		read -ra arguments < <(sed '1!d; s/.*OPTION\.\.\.\]//; s/[][]//g' <<<"$help")
		for at in "${!arguments[@]}"; do
			_cqscope_value "${arguments[at]}"
		done
	fi
}

complete -F _cqscope cqscope
