// Draws the Mandelbrot set as text. A workgroup is one line, and a work-item one character.
kernel void mandelbrot(uint columns, uint rows, global char* text) {
  const uint column = __builtin_amdgcn_workitem_id_x();
  const uint row = __builtin_amdgcn_workgroup_id_x();
  const float2 c = {-2.1f + 2.8f * column / columns, -1.2f + 2.4f * row / (rows - 1)};

  uint steps = 0;
  for (float2 z = 0; steps < 36 && z.x * z.x + z.y * z.y <= 4; ++steps) {
    z = (float2){z.x * z.x - z.y * z.y, 2 * z.x * z.y} + c;
  }
  text[row * columns + column] = column == columns - 1 ? '\n' : " .:-=+*#%@"[steps / 4];
}
