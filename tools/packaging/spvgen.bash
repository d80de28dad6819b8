# shellcheck shell=bash
# Completion for spvgen. The options, devices and passes come from the program itself.

_spvgen() {
    local program=$1 current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words

    # Bash splits --simd=16 into three words.
    if [ "$current" = = ]; then
        current=
    elif [ "$option" = = ]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    case $option in
    -d | --device | -device) words=$("$program" --list-devices | awk 'NR > 1 { print $1 }') ;;
    --dump-after) words="all $("$program" --list-passes | awk '{ print $1 }')" ;;
    --disable-pass) words=$("$program" --list-passes | awk '$2 == "optional" { print $1 }') ;;
    --simd) words='8 16 32' ;;
    --function-control) words='default inline subroutine stack-call' ;;
    *)
        [[ $current == -* ]] || return 0
        words=$("$program" --help | grep -oE '^  -[^ =]*( --[^ =]*)?' | tr -d ,)
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _spvgen spvgen
