/* Launches, which threads and graphs count for themselves until they are collected. */
#include "preload/table/internal.h"

enum {
    MAX_GRAPH_TOTALS = 256
};

void row_count(struct row *row, struct range *range, uint64_t launches, uint64_t threads_each,
               bool in_graph)
{
    row = row_current(row);
    row->launches += launches;
    row->graph_launches += in_graph ? launches : 0;
    tallies.launches += launches;
    uint64_t now_ns = table.devices[row_device(row)->facts.ordinal]->last_launch_ns =
        clock_now_ns();
    row->first_ns = row->first_ns ? row->first_ns : now_ns;
    if (row->family->flags & ROW_FOLDED) {
        tallies.folded_launches += launches;
        row->folded_threads += (double)launches * (double)threads_each;
    }
    if (range)
        range_count(range, row, launches);
    table.changes++;
}

void table_count(struct row *row, struct range *range, uint64_t threads, bool in_graph,
                 uint32_t flags)
{
    LOCKED(table.lock);
    row_count(row, range, 1, threads, in_graph);
    row_current(row)->flags |= flags;
}

static void collect_slot(struct row_slot *slot)
{
    uint64_t launches = PEEK(slot->launches);

    if (launches != slot->collected)
        row_count(slot->row, slot->range, launches - slot->collected, slot->threads, false);
    slot->collected = launches;
}

bool table_fill_slot(struct row_slot *slot, struct family *family, const uint64_t *words,
                     struct range *range, uint64_t threads)
{
    KEEP_ERRNO;
    struct row *row = table_find_row(family, words);

    if (!row)
        return false;
    LOCKED(table.lock);
    collect_slot(slot);
    slot->family = family;
    slot->signature = arguments_signature(family, words);
    slot->range = range;
    slot->threads = threads;
    slot->row = row;
    slot->caller_turn = 0;
    return true;
}

static void collect_thread(struct thread_counts *counts)
{
    unsigned launches = PEEK(counts->launches);
    unsigned fresh = launches - counts->collected;

    for (size_t i = 0; i < ROW_SLOTS; i++)
        collect_slot(&counts->slots[i]);
    for (unsigned back = fresh < LAST_LAUNCHES ? fresh : LAST_LAUNCHES; back; back--) {
        struct row *row = counts->last_launches[(launches - back) % LAST_LAUNCHES];
        if (row)
            table.last_launches[table.last_launch_count++ % LAST_LAUNCHES] = row;
    }
    counts->collected = launches;
}

void table_add_thread(struct thread_counts *counts)
{
    LOCKED(table.lock);
    counts->next = table.threads;
    table.threads = counts;
}

static void collect_graph(struct graph_rows *rows)
{
    uint64_t launches = rows->launches - rows->collected;

    for (size_t i = 0; launches && i < rows->count + rows->transfer_count; i++) {
        const struct graph_row *node = &rows->nodes[i];
        if (node->row) {
            row_count(node->row, rows->range, launches, shape_threads(&node->shape), true);
            caller_count(SUBJECT_ROW, node->row, node->stack, launches);
        } else {
            table_count_transfer(node->transfer, launches, node->bytes);
            caller_count(SUBJECT_TRANSFER, node->transfer, node->stack, launches);
        }
    }
    if (rows->totals)
        rows->totals->record.launches += launches;
    rows->collected += launches;
}

void table_collect_graph(struct graph_rows *rows, struct range *next_range)
{
    LOCKED(table.lock);
    collect_graph(rows);
    rows->range = next_range;
}

void table_add_graph(struct graph_rows *rows, struct graph_totals *totals)
{
    qsort(rows->nodes, rows->count, sizeof *rows->nodes, graph_row_compare);
    LOCKED(table.lock);
    rows->totals = totals;
    rows->holders = 1;
    rows->next = table.graphs;
    if (rows->next)
        rows->next->link = &rows->next;
    rows->link = &table.graphs;
    table.graphs = rows;
}

void table_remove_graph(struct graph_rows *rows)
{
    LOCKED(table.lock);
    collect_graph(rows);
    *rows->link = rows->next;
    if (rows->next)
        rows->next->link = rows->link;
    rows->link = NULL;
    table.dropped_nodes += rows->count + 1;
    graph_rows_release(rows);
}

void graph_rows_release(struct graph_rows *rows)
{
    if (--rows->holders)
        return;
    table.dropped_nodes -= rows->count + 1;
    free(rows);
}

struct graph_totals *table_keep_totals(struct graph_rows *rows, struct device *device,
                                       struct record_graph record)
{
    LOCKED(table.lock);
    struct graph_totals *totals =
        table.totals_count < MAX_GRAPH_TOTALS ? malloc(sizeof *totals) : NULL;

    if (!totals)
        return NULL;
    collect_graph(rows);
    *totals = (struct graph_totals){device, REASON_FEW_LAUNCHES, .record = record,
                                    .next = table.graph_totals};
    table.totals_count++;
    return table.graph_totals = rows->totals = totals;
}

struct graph_totals *totals_of_only_conditional(void)
{
    struct graph_totals *totals = table.graph_totals;

    while (totals && totals->record.obstacle != OBSTACLE_CONDITIONAL)
        totals = totals->next;
    return tallies.conditional_graphs == 1 ? totals : NULL;
}

void counts_collect(void)
{
    for (struct thread_counts *counts = table.threads; counts; counts = counts->next)
        collect_thread(counts);
    for (struct graph_rows *rows = table.graphs; rows; rows = rows->next)
        collect_graph(rows);
}

uint64_t table_collect(void)
{
    LOCKED(table.lock);
    counts_collect();
    return table.changes;
}
