# Turns the two help texts, with a line "@ocloc" between them, into the manual page.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return text ~ /^[.']/ ? "\\&" text : text
}

BEGIN {
    print ".TH SPVGEN 1 \"\" \"spvgen " version "\" \"User Commands\""
    print ".SH NAME\nspvgen \\- compile SPIR\\-V kernels for Intel GPUs"
    print ".SH SYNOPSIS"
}

/^(Usage|  or): / {
    sub(/^[^:]*: *spvgen /, "")
    print ".B spvgen\n" roff($0)
    print NR == 1 ? ".br" : ".SH DESCRIPTION"
    next
}

/^@ocloc$/ { print ".SH \"OCLOC'S COMMAND LINES\""; next }
/^Exit status:$/ { print ".SH \"EXIT STATUS\""; next }
/^[A-Z][a-z ]*:$/ { sub(/:$/, ""); print ".SS \"" $0 "\""; next }
/^$/ { starts_paragraph = 1; next }

/^  / {
    term = substr($0, 3)
    meaning = ""
    if (match(term, /  +/)) {
        meaning = substr(term, RSTART + RLENGTH)
        term = substr(term, 1, RSTART - 1)
    }
    print ".TP\n\\fB" roff(term) "\\fR\n\\&" roff(meaning)
    starts_paragraph = 0
    next
}

{
    print (starts_paragraph ? ".PP\n" : "") roff($0)
    starts_paragraph = 0
}

END { print ".SH \"SEE ALSO\"\n.BR ocloc (1),\n.B spvgen\\-run \\-\\-help" }
