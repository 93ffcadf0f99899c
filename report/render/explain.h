/* The text of "roofprobe explain". */
#ifndef ROOFPROBE_RENDER_EXPLAIN_H
#define ROOFPROBE_RENDER_EXPLAIN_H

#include "report/render/render.h"

renderer render_explanation;

#endif
