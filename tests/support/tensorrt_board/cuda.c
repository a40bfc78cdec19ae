/* libcuda.so.1 with -DDRIVER, and otherwise libcudart.so. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { OK, INVALID_VALUE, NO_MEMORY, NOT_INITIALIZED, INVALID_DIRECTION = 21, NO_DEVICE = 100,
       INVALID_DEVICE };

#ifdef DRIVER

static struct { int major, minor, sms; size_t mib; char name[64]; } gpu;

int cuInit(unsigned flags) {
    Dl_info self;
    char path[4096];
    if (flags || !dladdr(&gpu, &self)) return INVALID_VALUE;
    int folder = strrchr(self.dli_fname, '/') - self.dli_fname;
    snprintf(path, sizeof path, "%.*s/gpu.txt", folder, self.dli_fname);
    FILE *file = fopen(path, "r");
    if (!file) return NO_DEVICE;
    int read = fscanf(file, "%d.%d %d %zu %63[^\n]", &gpu.major, &gpu.minor, &gpu.sms, &gpu.mib,
                      gpu.name);
    fclose(file);
    return read == 5 ? OK : NO_DEVICE;
}

#define CHECK(device, result) \
    if (!gpu.sms) return NOT_INITIALIZED; \
    if (device) return INVALID_DEVICE; \
    if (!result) return INVALID_VALUE

/* None, so that a real TensorFlow stays on the CPU. */
int cuDeviceGetCount(int *count) { CHECK(0, count); *count = 0; return OK; }
int cuDeviceGet(int *device, int ordinal) { CHECK(ordinal, device); *device = 0; return OK; }

int cuDeviceGetName(char *name, int length, int device) {
    CHECK(device, name);
    snprintf(name, length, "%s", gpu.name);
    return OK;
}

int cuDeviceGetAttribute(int *value, int which, int device) {
    CHECK(device, value);
    if (which != 75 && which != 76 && which != 16) return INVALID_VALUE;
    *value = which == 75 ? gpu.major : which == 76 ? gpu.minor : gpu.sms;
    return OK;
}

int cuDeviceTotalMem_v2(size_t *bytes, int device) {
    CHECK(device, bytes);
    *bytes = gpu.mib << 20;
    return OK;
}

#else

/* A device address is in pages that cannot be read, and is never given out twice. */
static struct block { char *device, *host; size_t size; struct block *next; } *blocks;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread int last_error;

static struct block *block_at(const char *address) {
    struct block *block = blocks;
    while (block && (address < block->device || address > block->device + block->size))
        block = block->next;
    return block;
}

/* For the engines: the memory behind `size` device bytes, or NULL if they are not allocated. */
char *standinHostAddress(const char *address, size_t size) {
    struct block *block = block_at(address);
    if (!block || !block->host || size > (size_t)(block->device + block->size - address))
        return NULL;
    return block->host + (address - block->device);
}

int cudaMalloc(void **address, size_t size) {
    if (!address) return last_error = INVALID_VALUE;
    *address = NULL;
    if (!size) return OK;
    char *host = size >> 32 ? NULL : malloc(size);
    if (!host) return last_error = NO_MEMORY;
    *address = mmap(NULL, size + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct block *block = malloc(sizeof *block);
    memset(host, 0xff, size); /* New memory is not zero: as floats it is NaN. */
    pthread_mutex_lock(&lock);
    *block = (struct block){*address, host, size, blocks};
    blocks = block;
    pthread_mutex_unlock(&lock);
    return OK;
}

int cudaFree(void *address) {
    if (!address) return OK;
    struct block *block = block_at(address);
    if (!block || block->device != address || !block->host) return last_error = INVALID_VALUE;
    free(block->host);
    block->host = NULL;
    return OK;
}

/* The kinds: 0 host to host, 1 to the device, 2 from it, 3 within it, 4 inferred. */
int cudaMemcpy(void *to, const void *from, size_t size, int kind) {
    if (kind < 0 || kind > 4) return last_error = INVALID_DIRECTION;
    if (!size) return OK;
    int actual = (block_at(to) ? 1 : 0) + (block_at(from) ? 2 : 0);
    if (actual & 1) to = standinHostAddress(to, size);
    if (actual & 2) from = standinHostAddress(from, size);
    if (!to || !from || (kind != 4 && kind != actual)) return last_error = INVALID_VALUE;
    memcpy(to, from, size);
    return OK;
}

int cudaDeviceSynchronize(void) { return OK; }
int cudaGetLastError(void) { int error = last_error; last_error = OK; return error; }

const char *cudaGetErrorString(int error) {
    switch (error) {
    case OK: return "no error";
    case INVALID_VALUE: return "invalid argument";
    case NO_MEMORY: return "out of memory";
    case INVALID_DIRECTION: return "invalid copy direction for memcpy";
    default: return "unrecognized error code";
    }
}

#endif
