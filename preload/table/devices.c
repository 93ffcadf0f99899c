#include "preload/table/devices.h"

#include "preload/host/process.h"

static uint32_t attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;

    driver.device_attribute(&value, which, device);
    return (uint32_t)value;
}

static struct record_device query(CUdevice device)
{
    struct record_device facts = {
        .ordinal = (uint32_t)device,
        .capability_major = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
        .capability_minor = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .sm_count = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .max_sm_clock_khz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
        .memory_clock_khz = attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
        .memory_bus_bits = attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
        .l2_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
        .registers_per_sm = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
        .threads_per_sm = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .blocks_per_sm = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
        .shared_bytes_per_sm =
            attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .reserved_shared_bytes_per_block =
            attribute(device, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
    };
    CUuuid uuid = {{0}};

    driver.device_uuid(&uuid, device);
    memcpy(facts.uuid, uuid.bytes, sizeof facts.uuid);
    return facts;
}

struct device *devices_entry(uint32_t ordinal)
{
    if (ordinal >= PROFILE_MAX_DEVICES)
        return NULL;
    if (!table.devices[ordinal] && (table.devices[ordinal] = calloc(1, sizeof(struct device))))
        table.devices[ordinal]->facts.ordinal = ordinal;
    return table.devices[ordinal];
}

struct device *devices_find(CUdevice ordinal)
{
    table_lock();
    struct device *device = devices_entry((uint32_t)ordinal);
    bool known = !device || device->facts.sm_count;
    table_unlock();
    if (known)
        return device;

    struct record_device facts = query(ordinal);
    /* With HMM or ATS a kernel can write to all of the process's memory. */
    if (attribute(ordinal, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS))
        process_use.unrestored_memory = true;
    char name[sizeof device->name] = "";
    driver.device_name(name, sizeof name - 1, ordinal);

    table_lock();
    if (device->facts.sm_count == 0) {
        device->facts = facts;
        memcpy(device->name, name, sizeof name);
    }
    table_unlock();
    return device;
}
