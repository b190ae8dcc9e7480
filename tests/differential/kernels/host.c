// Runs kernels on the CPU: `PROGRAM OPERANDS OUTPUT KERNEL...`. Their outputs go one after another
// into OUTPUT, and a line for each column to standard output. Work-items are fibers, which take
// turns at barriers; workgroups run one at a time.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

enum { kOperandBytes = 1024, kStackBytes = 1 << 18, kOutputBytes = 1 << 25 };

typedef void Kernel(const void* in, const void* group_in, char* out, void* lds, unsigned id);

static _Alignas(128) char operands[ITEMS][kOperandBytes], output[kOutputBytes], lds[32 * BLOCK];
static char stacks[BLOCK][kStackBytes];
static ucontext_t scheduler, fibers[BLOCK];

static const char* kernel_name;
static Kernel* kernel;
static unsigned group, item, running;
static size_t output_bytes;

unsigned local_id(void) { return item; }
unsigned group_id(void) { return group; }
void sync_group(void) { swapcontext(&fibers[item], &scheduler); }

void describe(int line, const char* type, const char* text, size_t bytes) {
  if (group != 0 || item != 0) return;
  printf("%s %d %s %s\n", kernel_name, line, type, text);
  output_bytes += ITEMS * bytes;
  if (output_bytes > kOutputBytes) errx(1, "%s has too many columns", kernel_name);
}

// Clang rounds to bf16 through this function, which libgcc 12 lacks.
__bf16 __truncsfbf2(float value) {
  unsigned bits;
  memcpy(&bits, &value, sizeof bits);
  const unsigned short rounded = value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  __bf16 result;
  memcpy(&result, &rounded, sizeof result);
  return result;
}

static void run_item(void) {
  const unsigned id = group * BLOCK + item;
  kernel(operands[id], operands[group], output, lds, id);
  --running;
}

static void run_group(void) {
  for (item = 0; item < BLOCK; ++item) {
    getcontext(&fibers[item]);
    fibers[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = kStackBytes};
    fibers[item].uc_link = &scheduler;
    makecontext(&fibers[item], run_item, 0);
  }
  for (running = BLOCK; running != 0;) {
    if (running != BLOCK) errx(1, "only some work-items of %s reach a barrier", kernel_name);
    for (item = 0; item < BLOCK; ++item) swapcontext(&scheduler, &fibers[item]);
  }
}

int main(int argc, char** argv) {
  FILE* in = fopen(argv[1], "rb");
  FILE* out = fopen(argv[2], "wb");
  if (!in || !out || fread(operands, sizeof operands, 1, in) != 1) err(1, "cannot start");
  for (int i = 3; i < argc; ++i) {
    kernel_name = argv[i];
    kernel = (Kernel*)dlsym(RTLD_DEFAULT, kernel_name);
    if (!kernel) errx(1, "%s", dlerror());
    for (group = 0; group < ITEMS / BLOCK; ++group) run_group();
    if (fwrite(output, output_bytes, 1, out) != 1) err(1, "cannot write %s", kernel_name);
    memset(output, 0, output_bytes);
    output_bytes = 0;
  }
  return fclose(out);
}
