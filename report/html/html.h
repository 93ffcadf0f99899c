/* The report as one page that needs no other file; docs/html-report.md describes it. */
#ifndef ROOFPROBE_HTML_HTML_H
#define ROOFPROBE_HTML_HTML_H

#include "report/render/render.h"

renderer render_html;

/* The files of page/, joined by embed.cmake. */
extern const unsigned char html_template[];

#endif
