#include "preload/output/calibration.h"

#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/descriptors.h"
#include "preload/host/message.h"
#include "preload/host/process.h"
#include "preload/table/table.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_CALIBRATION_BYTES = 16 << 10
};

static struct calibration {
    char name[33]; /* The device's UUID, once its file has been asked for. */
    _Atomic(char *) text;
} calibrations[PROFILE_MAX_DEVICES];

static void *read_file(void *argument)
{
    struct calibration *calibration = argument;
    char folder[PATH_MAX - sizeof calibration->name - sizeof ".json"];
    char path[PATH_MAX];

    if (!process_absolute_path(folder, sizeof folder, config.calibration))
        return NULL;
    snprintf(path, sizeof path, "%s/%s.json", folder, calibration->name);
    int file = descriptors_open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
        return NULL;
    char *text = calloc(MAX_CALIBRATION_BYTES + 1, 1);
    /* The text goes into the profile, and in a shared folder the name may lead to any file. */
    if (text && (read(file, text, MAX_CALIBRATION_BYTES) < 0 || !strstr(text, "\"ceilings\"")))
        *text = '\0';
    close(file);
    calibration->text = text;
    return NULL;
}

/*
 * A stalled home folder must not keep the profile from another disk, so a thread reads the file. It
 * inherits the saving thread's name and blocked signals.
 */
static void read_in_time(struct calibration *calibration)
{
    const struct timespec deadline = clock_timespec(clock_read_ns(CLOCK_REALTIME) + SECONDS);
    pthread_t thread;

    if (pthread_create(&thread, NULL, read_file, calibration) != 0 ||
        pthread_timedjoin_np(thread, NULL, &deadline) == 0)
        return;
    pthread_detach(thread);
    message_warn("'%.400s' does not answer; the profile has no calibration until it does. Set "
                 "ROOFPROBE_CALIBRATION to a folder on a local disk.",
                 config.calibration);
}

void calibration_load(void)
{
    for (size_t ordinal = 0; config.calibration && ordinal < PROFILE_MAX_DEVICES; ordinal++) {
        struct calibration *calibration = &calibrations[ordinal];
        table_lock();
        const struct device *device = table.devices[ordinal];
        bool is_new = device && device->facts.sm_count && !*calibration->name;
        for (size_t i = 0; is_new && i < sizeof device->facts.uuid; i++)
            snprintf(calibration->name + 2 * i, 3, "%02x", device->facts.uuid[i]);
        table_unlock();
        if (is_new)
            read_in_time(calibration);
    }
}

const char *calibration_of(uint32_t ordinal)
{
    return calibrations[ordinal].text;
}
