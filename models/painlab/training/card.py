"""What the manifest says of a bundle that was trained on rendered faces."""

LABELS = (
    "Levels are bands of PSPI on pain expressions: low from 2, moderate from 6, severe from 10. "
    "Look-alikes (laughter, speech, yawns, sleep, single action units) are none. "
    "VAS is the peak simulated intensity in the window."
)
TRAINED_ON = [
    "Faces rendered with known action units from portraits of adults; no patients",
    "Untouched photos with a teacher's action units; their hardest frowns count as low pain",
    "175 photos that were model-labelled as grimacing; nobody in them is known to be in pain",
    "For VAS, simulated episodes of rendered faces; no self-report",
]
LICENCES = [
    "Weights: Apache-2.0",
    "Started from MobileNetV3 (timm) and BlazeFace (MediaPipe), both Apache-2.0",
    "Landmarks and action units taught by MediaPipe's face landmarker, Apache-2.0",
    "Rig: ICT-FaceKit, MIT",
    "Photos: FairFace (Kärkkäinen and Joo 2021), CC BY 4.0",
    "Photos: Face Research Lab London Set (DeBruine and Jones 2017), CC BY 4.0",
    "Portraits: SFHQ-T2I (Beniaguev 2024), MIT",
    "Scenes: Grocery Store Dataset (Klasson et al. 2019), MIT",
    "Scenes: DreamBooth dataset (Ruiz et al. 2022), CC BY 4.0 and the Unsplash licence",
]
LIMITS = [
    "Not validated on patients: rendered and AI-generated faces are not patients",
    "Misses some grimaces that look like a grin, and alarms on some hard laughs",
    "Slight pain that has been there since admission is a question to the nurse, and no alarm",
    "Children are not covered",
    "People with facial palsy or under paralysing drugs may show nothing",
]
