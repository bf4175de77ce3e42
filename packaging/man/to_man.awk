# Turns a page of the manual into the Markdown from which lowdown makes a man page.
# The variables `name` and `summary` fill the NAME section, and `output` is the file to write.
#
# A terminal is too narrow for the manual's tables, so each row becomes an entry of a definition
# list. Links keep only their text.

function emit(text) {
    print text > output
}

function without_links(text,    link) {
    while (match(text, /\[[^][]*\]\([^)]*\)/)) {
        link = substr(text, RSTART + 1, RLENGTH - 1)
        sub(/\]\(.*/, "", link)
        text = substr(text, 1, RSTART - 1) link substr(text, RSTART + RLENGTH)
    }
    return text
}

# The first cell is the term and the last its meaning. Those between follow under their headings.
function emit_entry(row,    cell, count, text, i) {
    count = split(row, cell, / *\| */) - 1
    text = cell[count] "."
    for (i = 3; i < count; i++)
        if (cell[i] == "required")
            text = text " Required."
        else if (cell[i] != "")
            text = text " " heading[i] ": " cell[i] "."
    emit(cell[2] "\n: " text "\n")
}

/^```/ { in_code = !in_code; emit($0); next }
in_code { emit($0); next }
{ $0 = without_links($0) }

/^# / { emit("# NAME\n\n" name " - " summary); next }
/^## / { emit(toupper(substr($0, 2))); next }
/^### / { emit(substr($0, 2)); next }

/^\|-/ { next }
/^\|/ && !in_table { in_table = 1; split($0, heading, / *\| */); next }
/^\|/ { emit_entry($0); next }
{ in_table = 0; emit($0) }

END {
    other = name == "micro-seq" ? "**micro-seq.yaml**(5)" : "**micro-seq**(1)"
    emit("\n# SEE ALSO\n\n" other ", and the whole manual in share/doc/micro-seq under the prefix")
    emit("of the installation, such as /usr.")
}
