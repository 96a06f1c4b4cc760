; The Windows installer. build.py defines VERSION, FOLDER (what to install) and SETUP (the output).

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel admin
AllowSkipFiles off

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WinVer.nsh

!define NAME "OSS Desktop"
!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define PYTHON '"$INSTDIR\runtime\python.exe" -I -X utf8'
!define EXIT_REFUSED 2
!define EXIT_RUNNING 3
!define EXIT_NOT_RESTORED 4

Name "${NAME}"
BrandingText "${NAME} ${VERSION}"
OutFile "${SETUP}"
InstallDir "$PROGRAMFILES64\${NAME}"
InstallDirRegKey HKLM "${KEY}" InstallLocation

!define MUI_ICON "${FOLDER}/runtime/icon.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_COMPONENTSPAGE_NODESC
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_UNCONFIRMPAGE_TEXT_TOP "${NAME} will be removed. Plant files, journals, models and added wheels are kept."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse CODE TEXT
  MessageBox MB_OK|MB_ICONSTOP "${TEXT}" /SD IDOK
  SetErrorLevel ${CODE}
  Quit
!macroend

; Windows lets nobody write to a program that is running.
!macro RequireClosed PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\runtime\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\runtime\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${NAME} is running. Close it for every user, and stop its scheduled task if it has one." /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${EXIT_RUNNING}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro Shortcut FOLDER
  CreateShortcut "${FOLDER}\${NAME}.lnk" "$INSTDIR\runtime\pythonw.exe" \
    '-I -X utf8 "$INSTDIR\runtime\shipped\start.py" --from-menu' "$INSTDIR\runtime\icon.ico"
!macroend

Section "${NAME}" Program
  SectionIn RO
  ${If} ${FileExists} "$INSTDIR\runtime\*.*"
  ${AndIfNot} ${FileExists} "$INSTDIR\oss-desktop.cmd"
    !insertmacro Refuse ${EXIT_REFUSED} "$INSTDIR\runtime is not part of ${NAME}. Choose another folder."
  ${EndIf}
  !insertmacro RequireClosed python.exe
  !insertmacro RequireClosed pythonw.exe

  SetOutPath "$INSTDIR"
  File "${FOLDER}/*.cmd" "${FOLDER}/*.txt"
  SetDetailsPrint textonly
  RMDir /r "$INSTDIR\runtime"
  SetOutPath "$INSTDIR\runtime"
  File /r "${FOLDER}/runtime/*"
  SetDetailsPrint both
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro Shortcut "$SMPROGRAMS"
  Delete "$SMSTARTUP\${NAME}.lnk"

  WriteRegStr HKLM "${KEY}" DisplayName "${NAME}"
  WriteRegStr HKLM "${KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKLM "${KEY}" DisplayIcon "$INSTDIR\runtime\icon.ico"
  WriteRegStr HKLM "${KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKLM "${KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKLM "${KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKLM "${KEY}" NoModify 1
  WriteRegDWORD HKLM "${KEY}" NoRepair 1
  SectionGetSize ${Program} $0
  WriteRegDWORD HKLM "${KEY}" EstimatedSize $0
SectionEnd

Section /o "Start at login" AtLogin
  !insertmacro Shortcut "$SMSTARTUP"
SectionEnd

Section -Prepare
  ; Operators cannot write here, so Python would otherwise compile every module at every start.
  DetailPrint "Preparing for a quick start. This takes a minute or two."
  nsExec::Exec '${PYTHON} -m compileall -qq -j0 "$INSTDIR\runtime\Lib"'
  Pop $0
  DetailPrint "Adding the wheels that were added before, if any."
  nsExec::ExecToLog '${PYTHON} "$INSTDIR\runtime\shipped\add.py" --restore'
  Pop $0
  ${If} $0 != 0
    SetDetailsView show
    MessageBox MB_OK|MB_ICONEXCLAMATION "${NAME} is installed, but an added wheel could not be added again. oss-desktop-add --restore says why." /SD IDOK
    SetErrorLevel ${EXIT_NOT_RESTORED}
  ${EndIf}
SectionEnd

Function .onInit
  ${IfNot} ${AtLeastWin10}
    !insertmacro Refuse ${EXIT_REFUSED} "${NAME} needs Windows 10 or later."
  ${EndIf}
  SetShellVarContext all
  ${GetParameters} $0
  ${GetOptions} $0 "/STARTATLOGIN=" $1
  ${If} $1 == ""
  ${AndIf} ${FileExists} "$SMSTARTUP\${NAME}.lnk"
  ${OrIf} $1 == "yes"
    !insertmacro SelectSection ${AtLogin}
  ${EndIf}
  ${If} $1 != ""
  ${AndIf} $1 != "yes"
  ${AndIf} $1 != "no"
    !insertmacro Refuse ${EXIT_REFUSED} "/STARTATLOGIN= takes yes or no."
  ${EndIf}
FunctionEnd

; Only what was installed goes: plant files, homes and added wheels stay, even inside the folder.
Section Uninstall
  !insertmacro RequireClosed python.exe
  !insertmacro RequireClosed pythonw.exe
  SetShellVarContext all
  Delete "$SMPROGRAMS\${NAME}.lnk"
  Delete "$SMSTARTUP\${NAME}.lnk"
  SetDetailsPrint textonly
  RMDir /r "$INSTDIR\runtime"
  Delete "$INSTDIR\oss-desktop.cmd"
  Delete "$INSTDIR\oss-desktop-add.cmd"
  Delete "$INSTDIR\THIRD-PARTY-LICENCES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR\added"
  RMDir "$INSTDIR"
  DeleteRegKey HKLM "${KEY}"
SectionEnd
