/* Copies docs/support.md from stdin to stdout, making its last sections from the reader's tables.
 */
#include <stdio.h>

#include "frontend_spirv/reader.h"

enum { LINE_WIDTH = 100 };

static void print_names(const struct spirv_feature *(*feature_at)(uint32_t),
                        enum spirv_support support, const char *heading)
{
    int column = printf("\n**%s:**", heading);
    const char *separator = "";

    for (uint32_t i = 0; feature_at(i); i++) {
        const struct spirv_feature *feature = feature_at(i);

        if (feature->support != support)
            continue;
        column += printf("%s", separator);
        if (column + (int)strlen(feature->name) + (int)strlen(" ``,") > LINE_WIDTH)
            column = printf("\n`%s`", feature->name);
        else
            column += printf(" `%s`", feature->name);
        separator = ",";
    }
    puts(".");
}

static void print_section(const char *title, const struct spirv_feature *(*feature_at)(uint32_t))
{
    printf("\n## %s\n", title);
    print_names(feature_at, SPIRV_SUPPORTED, "Supported");
    print_names(feature_at, SPIRV_HINT, "Accepted as hints");
    print_names(feature_at, SPIRV_REFUSED, "Refused");
}

int main(void)
{
    static const char marker[] = "<!-- `make support-page` writes the rest. -->\n";
    char line[1024];

    while (fgets(line, sizeof line, stdin) && strcmp(line, marker) != 0)
        fputs(line, stdout);
    fputs(marker, stdout);
    print_section("Capabilities", spirv_capability);
    print_section("Extensions", spirv_extension);
    return 0;
}
