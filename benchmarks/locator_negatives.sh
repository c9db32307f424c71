#!/bin/sh
# Gather the pictures with no tongue that the shipped locator was trained on, from Debian 12.
# Usage: benchmarks/locator_negatives.sh FOLDER    (writes FOLDER/scenery, objects, flowers and people)
set -eu
mkdir -p "$1/scenery" "$1/objects" "$1/flowers" "$1/people"
out=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
apt-get download lomiri-wallpapers-16.04 lomiri-wallpapers-20.04 mate-backgrounds opencv-doc \
    gcompris-qt-data tuxpaint-stamps-default
for package in *.deb; do dpkg-deb -x "$package" .; done

take() { # take DESTINATION FOLDER NAME...
    destination=$1 folder=$2
    shift 2
    for name; do cp "$folder/$name.jpg" "$out/$destination"; done
}
samples=usr/share/doc/opencv-doc/examples
manual=usr/share/doc/opencv-doc/opencv4/html

cp usr/share/backgrounds/*_by_*.jpg usr/share/backgrounds/mate/nature/*.jpg "$out/scenery"
cp $samples/text/scenetext0*.jpg $samples/hfs/data/*.jpg "$out/scenery"
take scenery $samples/data aero1 aloeL apple baboon board building butterfly ela_original fruits \
    home left leuvenA licenseplate_motion orange squirrel_cls starry_night stuff
take scenery $manual astra_color bus_det cat_det choriginal input Morphology_1_Tutorial_Original_Image \
    HDRtoneMapping_memorialSample orig_butterfly pexels_double_decker_bus plant singlemarkersoriginal yolo

take people $manual 2 04 12 227943776_1 ab ab-1 example facereg handSrc inpaint_result \
    person_multi_det Back_Projection_Theory0 Back_Projection_Theory2 Histogram_Comparison_Source_1 \
    Cascade_Classifier_Tutorial_Result_Haar Cascade_Classifier_Tutorial_Result_LBP

# GCompris keeps its photos as WebP files inside Qt resource archives.
python3 - "$out/scenery" <<'END'
import pathlib, re, sys

for name in "categorization erase explore_monuments explore_world_animals explore_world_music".split():
    archive = pathlib.Path(f"usr/share/gcompris-qt/rcc/{name}.rcc").read_bytes()
    for index, header in enumerate(re.finditer(rb"(?s)RIFF(....)WEBP", archive)):
        end = header.start() + 8 + int.from_bytes(header[1], "little")
        pathlib.Path(sys.argv[1], f"{name}-{index}.webp").write_bytes(archive[header.start() : end])
END

cd usr/share/tuxpaint/stamps
mv plants/flowers/*.png "$out/flowers"
find animals clothes food hobbies household people plants seasonal sports -name '*.png' \
    ! -path '*/cartoon/*' ! -name '*_mirror.png' -exec cp --parents {} "$out/objects" \;
