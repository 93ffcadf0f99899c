/* CUPTI takes one pair of buffer callbacks. These serve the recorder and its guest in turn. */
#ifndef ROOFPROBE_BUFFERS_H
#define ROOFPROBE_BUFFERS_H

#include "preload/cupti/loader.h"

void CUPTIAPI buffers_requested(uint8_t **buffer, size_t *size, size_t *max_records);
void CUPTIAPI buffers_completed(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                size_t valid_bytes);

bool buffers_are_out(void);
bool buffers_running_out(void);

/* Once CUPTI has been finalized. */
void buffers_take_back(void);

void buffers_set_guest(CUpti_BuffersCallbackRequestFunc requested,
                       CUpti_BuffersCallbackCompleteFunc completed);

#endif
