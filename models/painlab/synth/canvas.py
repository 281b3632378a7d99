"""Draws the rig's triangles with OpenGL, with no screen."""

import cv2
import moderngl
import numpy as np

from painlab.synth.rig import Part, Rig
from painlab.synth.wrinkles import MAP_CM, MAP_SIZE
from painmodels.arrays import Array, Image

_VERTEX = """#version 330
in vec3 position; in vec2 photo_at; in vec4 fill; in float light; in vec3 map_at;
out vec2 v_photo; out vec4 v_fill; out float v_light; out vec3 v_map;
void main() {
    gl_Position = vec4(position, 1); v_photo = photo_at; v_fill = fill; v_light = light;
    v_map = map_at;
}"""
_FRAGMENT = """#version 330
uniform sampler2D photo; uniform sampler2D folds;
in vec2 v_photo; in vec4 v_fill; in float v_light; in vec3 v_map;
out vec4 colour;
void main() {
    vec3 skin = mix(texture(photo, v_photo).rgb, v_fill.rgb, v_fill.a);
    float fold = mix(1.0, 2.0 * texture(folds, v_map.xy).r, v_map.z);
    // Folds are darker and redder than the skin around them.
    colour = vec4(skin * v_light * fold * (1.0 + (fold - 1.0) * vec3(0.12, 0.08, -0.1)), 1);
}"""
_MOST_PIXELS = 1024


class Canvas:
    def __init__(self, rig: Rig) -> None:
        try:
            self._gl = gl = moderngl.create_standalone_context(backend="egl")  # type: ignore[arg-type]
        except Exception as error:
            raise RuntimeError(
                f"No OpenGL to render with ({error}). On Debian, install "
                "libegl1 libgl1 libgl1-mesa-dri libegl-dev libgl-dev"
            ) from error
        gl.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        gl.front_face = "cw"
        program = gl.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
        program["photo"], program["folds"] = 0, 1
        front = (rig.part == Part.SKIN) & (rig.neutral[:, 2] < -3)
        flat = np.column_stack([rig.neutral[:, :2] / MAP_CM + 0.5, front]).astype(np.float32)
        self._vertices = gl.buffer(reserve=len(rig.neutral) * 40, dynamic=True)
        self._mesh = gl.vertex_array(
            program,
            [
                (self._vertices, "3f 2f 4f 1f", "position", "photo_at", "fill", "light"),
                (gl.buffer(flat.tobytes()), "3f", "map_at"),
            ],
            gl.buffer(rig.triangles.tobytes()),
        )
        self._folds = gl.texture((MAP_SIZE, MAP_SIZE), 1)
        self._folds.repeat_x = self._folds.repeat_y = False
        self._photo = gl.texture((1, 1), 3)
        self._target = gl.simple_framebuffer((_MOST_PIXELS, _MOST_PIXELS))

    def wear(self, photo: Image) -> None:
        self._photo.release()
        self._photo = self._gl.texture(photo.shape[1::-1], 3, photo.tobytes())
        self._photo.repeat_x = self._photo.repeat_y = False

    def draw(self, vertices: Array, folds: Array, behind: Image) -> Image:
        """Draws over the square `behind`. A vertex is position, photo place, fill and light."""
        size = len(behind)
        view = (0, 0, size * 3 // 2, size * 3 // 2)
        self._target.viewport = view
        self._target.use()
        self._target.clear(viewport=view)
        self._vertices.write(vertices.astype(np.float32).tobytes())
        self._folds.write(cv2.convertScaleAbs(folds, alpha=127.5).tobytes())
        self._photo.use(0)
        self._folds.use(1)
        self._mesh.render()
        drawn = np.frombuffer(self._target.read(view, components=4), np.uint8)
        small = cv2.resize(drawn.reshape(*view[2:], 4), (size, size), interpolation=cv2.INTER_AREA)
        through = cv2.cvtColor(255 - small[..., 3], cv2.COLOR_GRAY2BGR)
        return cv2.add(small[..., :3].copy(), cv2.multiply(behind, through, scale=1 / 255))
