// Self-contained HTML pages. Other people's text goes through html_append or html_element.
#pragma once

#include "base/text.h"

// Safe in an element and in a quoted attribute. As in a terminal, control characters, reordering
// marks and invalid UTF-8 are spelled out.
void html_append(Text *out, const char *text);
void html_append_bytes(Text *out, const char *bytes, size_t length);
// <tag class="css_class">the formatted text, escaped</tag>. The class may be NULL.
void html_element(Text *out, const char *tag, const char *css_class, const char *format, ...)
    PRINTF_LIKE(4);

// Up to the opening of <main>, with the style (page/page.css) and a policy that forbids loading
// anything.
void html_page_begin(Text *out, const char *title);
void html_page_end(Text *out);
