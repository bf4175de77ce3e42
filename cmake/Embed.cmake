# cmake -DFOLDER=... -DFILES=a,b -DOUTPUT=x.c -P Embed.cmake
# Compiles the console's files into the table that plugins/http/assets.h declares.
string(REPLACE "," ";" FILES "${FILES}")
set(source "#include \"http/assets.h\"\n\nconst struct asset assets[] = {\n")
foreach(name IN LISTS FILES)
    file(READ ${FOLDER}/${name} bytes HEX)
    string(LENGTH "${bytes}" length)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND source "    {\"${name}\", (const unsigned char[]){${bytes}}, ${length} / 2},\n")
endforeach()
file(WRITE ${OUTPUT} "${source}    {0},\n};\n")
