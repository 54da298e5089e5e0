/* Plans channels by Faà di Bruno's formula: one product for each way to cut a derivative into blocks. */
#include "nn/channels.h"

#include <stdlib.h>

typedef struct planner {
    arena *owner;
    channel *channels;
    size_t channel_count, channel_capacity;
    channel_product *products;
    size_t product_count, product_capacity;
} planner;

static int compare_lists(int count_a, const int *a, int count_b, const int *b) {
    if (count_a != count_b)
        return count_a < count_b ? -1 : 1;
    for (int i = 0; i < count_a; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static int compare_parts(const derivative *a, const derivative *b) {
    int by_arguments = compare_lists(a->order, a->arguments, b->order, b->arguments);
    return by_arguments ? by_arguments
                        : (a->coefficient > b->coefficient) - (a->coefficient < b->coefficient);
}

static int highest_order(const channel *source) {
    int order = 0;
    for (int i = 0; i < source->part_count; i++)
        order = source->parts[i].order > order ? source->parts[i].order : order;
    return order;
}

/* Lower orders first, so that a channel comes after all that it is made from. */
static int compare_channels(const void *left, const void *right) {
    const channel *a = left, *b = right;
    int difference = highest_order(a) - highest_order(b);
    if (difference == 0)
        difference = a->part_count - b->part_count;
    for (int i = 0; difference == 0 && i < a->part_count; i++)
        difference = compare_parts(&a->parts[i], &b->parts[i]);
    return difference;
}

static int compare_products(const void *left, const void *right) {
    const channel_product *a = left, *b = right;
    return a->channel != b->channel ? a->channel - b->channel
                                    : compare_lists(a->order, a->factors, b->order, b->factors);
}

static int find_channel(const planner *work, const channel *wanted) {
    for (size_t c = 0; c < work->channel_count; c++)
        if (work->channels[c].part_count == wanted->part_count &&
            compare_channels(&work->channels[c], wanted) == 0)
            return (int)c;
    return -1;
}

static bool add_channel(planner *work, const channel *wanted) {
    if (find_channel(work, wanted) >= 0)
        return true;
    const derivative *parts =
        arena_copy(work->owner, wanted->parts, (size_t)wanted->part_count, sizeof *parts);
    if (!parts ||
        !memory_reserve(&work->channels, &work->channel_capacity, work->channel_count + 1, sizeof(channel)))
        return false;
    work->channels[work->channel_count++] = (channel){wanted->part_count, parts};
    return true;
}

/* The derivative in those arguments of `whole` whose bits are set. */
static derivative block_of(const derivative *whole, unsigned members) {
    derivative block = {.coefficient = 1};
    for (int i = 0; i < whole->order; i++)
        if (members >> i & 1)
            block.arguments[block.order++] = whole->arguments[i];
    return block;
}

static unsigned all_members(const derivative *whole) {
    return (1U << whole->order) - 1;
}

static bool add_with_blocks(planner *work, const channel *wanted) {
    for (int i = 0; i < wanted->part_count; i++)
        for (unsigned members = 1; members < all_members(&wanted->parts[i]); members++) {
            derivative block = block_of(&wanted->parts[i], members);
            if (!add_channel(work, &(channel){1, &block}))
                return false;
        }
    return add_channel(work, wanted);
}

static bool add_product(planner *work, const channel_product *product) {
    for (size_t i = work->product_count; i-- > 0 && work->products[i].channel == product->channel;)
        if (compare_products(&work->products[i], product) == 0) {
            work->products[i].coefficient += product->coefficient;
            return true;
        }
    if (!memory_reserve(&work->products, &work->product_capacity, work->product_count + 1, sizeof *product))
        return false;
    work->products[work->product_count++] = *product;
    return true;
}

static channel_product with_factor(channel_product product, int factor) {
    int i = product.order++;
    for (; i > 0 && product.factors[i - 1] > factor; i--)
        product.factors[i] = product.factors[i - 1];
    product.factors[i] = factor;
    return product;
}

/* Extends `so_far` by every partition of the remaining arguments. The lowest of them opens the next block,
 * so each partition comes up once. */
static bool add_partitions(planner *work, const derivative *whole, unsigned remaining,
                           const channel_product *so_far) {
    if (remaining == 0)
        return add_product(work, so_far);
    unsigned lowest = remaining & (0U - remaining);
    for (unsigned members = remaining; members != 0; members = (members - 1) & remaining) {
        if (!(members & lowest) || members == all_members(whole))
            continue;
        derivative block = block_of(whole, members);
        channel_product longer = with_factor(*so_far, find_channel(work, &(channel){1, &block}));
        if (!add_partitions(work, whole, remaining & ~members, &longer))
            return false;
    }
    return true;
}

static bool plan_channels(planner *work, int wanted_count, const channel *wanted, channel_plan *plan) {
    if (!add_channel(work, &(channel){1, &(derivative){.coefficient = 1}}))
        return false;
    for (int i = 0; i < wanted_count; i++)
        if (!add_with_blocks(work, &wanted[i]))
            return false;
    qsort(work->channels, work->channel_count, sizeof(channel), compare_channels);
    for (size_t c = 1; c < work->channel_count; c++)
        for (int i = 0; i < work->channels[c].part_count; i++) {
            const derivative *part = &work->channels[c].parts[i];
            channel_product start = {.channel = (int)c, .coefficient = part->coefficient};
            if (!add_partitions(work, part, all_members(part), &start))
                return false;
        }
    if (work->product_count > 0)
        qsort(work->products, work->product_count, sizeof(channel_product), compare_products);
    *plan = (channel_plan){
        .channel_count = (int)work->channel_count,
        .channels = arena_copy(work->owner, work->channels, work->channel_count, sizeof(channel)),
        .order = highest_order(&work->channels[work->channel_count - 1]),
        .product_count = (int)work->product_count,
        .products = arena_copy(work->owner, work->products, work->product_count, sizeof(channel_product))};
    return plan->channels && plan->products;
}

static pinn_status check_channel(const channel *wanted, error *err) {
    if (wanted->part_count < 1)
        return error_set(err, PINN_INPUT_ERROR, "a channel needs at least one part");
    for (int i = 0; i < wanted->part_count; i++) {
        const derivative *part = &wanted->parts[i];
        if (part->order < 0 || part->order > CHANNEL_MAX_ORDER)
            return error_set(err, PINN_INPUT_ERROR, "a derivative has order %d, and the highest is %d",
                             part->order, CHANNEL_MAX_ORDER);
        if (part->order == 0 && (wanted->part_count > 1 || part->coefficient != 1))
            return error_set(err, PINN_INPUT_ERROR, "the value cannot be part of a combined channel");
    }
    return PINN_OK;
}

pinn_status channel_plan_build(int wanted_count, const channel *wanted, arena *owner, channel_plan *plan,
                               int *places, error *err) {
    for (int i = 0; i < wanted_count; i++)
        TRY(check_channel(&wanted[i], err));
    planner work = {.owner = owner};
    bool ok = plan_channels(&work, wanted_count, wanted, plan);
    for (int i = 0; ok && i < wanted_count; i++)
        places[i] = find_channel(&work, &wanted[i]);
    memory_free(work.channels);
    memory_free(work.products);
    return ok ? PINN_OK : error_no_memory(err);
}
