#include "lib/mpi/carrier.h"

enum {
    BLOCK = 1 << 30
};

static sw_carrier *unused;
static starpu_mpi_tag_t latest_tag;

/* The carrier is the handle's own description of its data on the host. */
static sw_carrier *carrier_of(starpu_data_handle_t handle)
{
    return starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM);
}

static void register_handle(starpu_data_handle_t handle, int home, void *interface)
{
    (void)home, (void)interface;
    *carrier_of(handle) = (sw_carrier){.handle = handle, .tag = ++latest_tag};
}

static void *to_pointer(void *interface, unsigned node)
{
    (void)node;
    return ((sw_carrier *)interface)->data;
}

static size_t size_of(starpu_data_handle_t handle)
{
    return carrier_of(handle)->bytes;
}

static uint32_t footprint(starpu_data_handle_t handle)
{
    (void)handle;
    return 0;
}

/* StarPU-MPI hands over the buffer that it has received into. */
static int keep_packet(starpu_data_handle_t handle, unsigned node, void *buffer, size_t bytes)
{
    (void)node;
    carrier_of(handle)->data = buffer;
    carrier_of(handle)->bytes = bytes;
    return 0;
}

static struct starpu_data_interface_ops carrier_interface = {.name = "starweave carrier",
                                                             .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
                                                             .interface_size = sizeof(sw_carrier),
                                                             .register_data_handle = register_handle,
                                                             .to_pointer = to_pointer,
                                                             .get_size = size_of,
                                                             .footprint = footprint,
                                                             .unpack_data = keep_packet};

/* MPI counts in ints, so 1 GiB or more is described as whole blocks and a rest. */
static int describe(starpu_data_handle_t handle, unsigned node, MPI_Datatype *type)
{
    (void)node;
    const sw_carrier *carrier = carrier_of(handle);
    if (!carrier->data)
        return -1;
    if (carrier->bytes < BLOCK) {
        MPI_Type_contiguous((int)carrier->bytes, MPI_BYTE, type);
    } else {
        MPI_Datatype parts[] = {MPI_DATATYPE_NULL, MPI_BYTE};
        const int counts[] = {(int)(carrier->bytes / BLOCK), (int)(carrier->bytes % BLOCK)};
        const MPI_Aint offsets[] = {0, (MPI_Aint)counts[0] * BLOCK};
        MPI_Type_contiguous(BLOCK, MPI_BYTE, &parts[0]);
        MPI_Type_create_struct(2, counts, offsets, parts, type);
        MPI_Type_free(&parts[0]);
    }
    MPI_Type_commit(type);
    return 0;
}

static void forget(MPI_Datatype *type)
{
    MPI_Type_free(type);
}

void sw_carriers_setup(void)
{
    latest_tag = SW_STREAM_TAG;
    // StarPU never reuses a number, and writes past its table when one is large.
    if (carrier_interface.interfaceid == STARPU_UNKNOWN_INTERFACE_ID)
        carrier_interface.interfaceid = starpu_data_interface_get_next_id();
    starpu_mpi_interface_datatype_node_register(carrier_interface.interfaceid, describe, forget);
}

void sw_carriers_teardown(void)
{
    while (unused) {
        starpu_data_handle_t handle = unused->handle;
        unused = unused->next_free;
        starpu_data_unregister_no_coherency(handle);
    }
    starpu_mpi_interface_datatype_unregister(carrier_interface.interfaceid);
}

sw_carrier *sw_carrier_take(void *owner, void (*ended)(sw_chore *chore), void *data, size_t bytes)
{
    if (!unused) {
        starpu_data_handle_t handle = NULL;
        starpu_data_register(&handle, STARPU_MAIN_RAM, NULL, &carrier_interface);
        starpu_data_set_sequential_consistency_flag(handle, 0);
        unused = carrier_of(handle);
    }
    sw_carrier *carrier = unused;
    unused = carrier->next_free;
    carrier->owner = owner;
    carrier->ended.run = ended;
    carrier->data = data;
    carrier->bytes = bytes;
    return carrier;
}

void sw_carrier_give_back(sw_carrier *carrier)
{
    carrier->next_free = unused;
    unused = carrier;
}

static void post_end(void *carrier)
{
    sw_chore_post(&((sw_carrier *)carrier)->ended);
}

void sw_carrier_send(sw_carrier *carrier, MPI_Comm wire, int rank, starpu_mpi_tag_t tag)
{
    starpu_mpi_isend_detached(carrier->handle, rank, tag, wire, post_end, carrier);
}

void sw_carrier_receive(sw_carrier *carrier, MPI_Comm wire, int rank, starpu_mpi_tag_t tag)
{
    starpu_mpi_irecv_detached(carrier->handle, rank, tag, wire, post_end, carrier);
}

void sw_packet_free(sw_packet *packet)
{
    if (packet)
        starpu_free_on_node_flags(STARPU_MAIN_RAM, (uintptr_t)packet, sizeof *packet + packet->body_size, 0);
}
