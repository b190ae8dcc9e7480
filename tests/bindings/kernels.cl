#define ID (__builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x())

kernel void add_one(global const int* from, global int* to, uint n) {
  if (ID < n) to[ID] = from[ID] + 1;
}

kernel void gather(global const int* from, long stride, global int* to) {
  to[ID] = from[ID * stride];
}

kernel void addresses(global char* a, global char* b, global ulong* out) {
  out[0] = (ulong)a;
  out[1] = (ulong)b;
}

kernel void load_four(global const int4* from, global int4* to) { to[ID] = from[ID]; }

kernel void scalars(char a, ushort b, long c, float d, double e, int3 f, global double* out) {
  const double all[] = {a, b, c, d, e, f.x, f.y, f.z};
  for (int i = 0; i < 8; ++i) out[i] = all[i];
}

kernel void follow(global const ulong* table, global int* out) {
  out[ID] = *(global int*)table[ID];
}

kernel void reverse(global int* data, local int* staging) {
  staging[ID] = data[ID];
  data[ID] = staging[255 - ID];
}

kernel void spin(volatile global int* flags) {
  flags[0] = 1;
  while (flags[1] == 0) {
  }
}

kernel void wait_for_a_trap(volatile global int* flags) {
  if (ID != 0) {
    flags[0] = 1;
    __builtin_trap();
  }
  while (flags[1] == 0) {
  }
}
