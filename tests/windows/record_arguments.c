/* Stands in for kubectl.exe: appends the arguments that a Windows program is handed to the file "arguments",
 * in UTF-8, a NUL after each and a newline after the last. The test passes them on to the real kubectl. */
#include <stdio.h>
#include <windows.h>

/* Go programs do not expand wildcards. */
int _dowildcard = 0;

int wmain(int count, wchar_t **arguments) {
    static char text[100000];
    FILE *file = fopen("arguments", "ab");
    if (!file) return 1;
    for (int i = 1; i < count; i++)
        fwrite(text, 1, WideCharToMultiByte(CP_UTF8, 0, arguments[i], -1, text, sizeof text, NULL, NULL), file);
    fputc('\n', file);
    return fclose(file) != 0;
}
